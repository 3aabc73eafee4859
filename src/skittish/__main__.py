from skittish.cli import main

main()
