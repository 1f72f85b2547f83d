"""One function per decision about environments and runs, shared by pages, the API and tasks."""
