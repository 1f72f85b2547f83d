"""One function per decision, shared by pages, the API and the demo."""
