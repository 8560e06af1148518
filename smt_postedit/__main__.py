from smt_postedit.cli.main import main

if __name__ == "__main__":
    main()
