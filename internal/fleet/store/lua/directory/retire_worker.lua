-- Removes a worker that is about to exit.
remove_worker(arg())
return 0
