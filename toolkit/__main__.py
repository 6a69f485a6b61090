from walkcast.cli.main import main

main()
