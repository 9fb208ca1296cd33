-- Removes a worker that is about to exit.
allow_when_full()
remove_worker(args.worker)
return 0
