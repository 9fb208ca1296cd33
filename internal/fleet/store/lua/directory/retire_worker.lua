-- Removes a worker that is about to exit.
remove_worker(args.worker)
return 0
