"""Starting and running the web server and the workers."""
