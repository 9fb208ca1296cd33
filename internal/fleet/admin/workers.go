package admin

import (
	"net/http"

	"github.com/roomtide/roomtide/internal/fleet/bus"
	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/internal/wire"
	"github.com/roomtide/roomtide/proto"
)

// WorkerList is the answer to GET /admin/v1/workers.
type WorkerList struct {
	Workers []store.Worker `json:"workers"`
}

func (a api) workers(r *http.Request) (any, error) {
	workers, err := a.store.Directory.Workers(r.Context())
	return WorkerList{workers}, err
}

// drain takes a worker's id, or its host's name, which in Kubernetes is the pod's.
func (a api) drain(r *http.Request) (any, error) {
	workers, err := a.store.Directory.Workers(r.Context())
	if err != nil {
		return nil, err
	}
	name := r.PathValue("id")
	var matches []string
	for _, w := range workers {
		if w.ID == name || w.Host == name && w.Alive {
			matches = append(matches, w.ID)
		}
	}
	switch len(matches) {
	case 0:
		return nil, wire.Errorf(proto.CodeNotFound, "there is no worker %.64q", name)
	case 1:
		_, err = askWorker(r.Context(), a.bus, bus.Drain, matches[0], struct{}{})
		return Done{Worker: matches[0]}, err
	}
	return nil, wire.Errorf(proto.CodeBadRequest, "%d workers run on %.64q: name one by its id", len(matches), name)
}
