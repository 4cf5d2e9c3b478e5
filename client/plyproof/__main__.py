from plyproof.cli import main

main()
