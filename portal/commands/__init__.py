"""Each module holds subcommands: `function(parser, argv) -> exit code`. A raised Problem is printed and exits 2."""
