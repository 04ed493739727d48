from leafscout.cli import main

main()
