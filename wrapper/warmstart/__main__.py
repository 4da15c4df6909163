from warmstart.cli.main import main

main()
