"""Each module is a subcommand: `main(parser, argv) -> exit code`. A raised Problem is printed and exits 2."""
