from relshot.cli import main

main()
