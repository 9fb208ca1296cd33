// Command dashboards writes the Grafana dashboards that the chart and Compose
// share. To add a panel, add it to a row of overview.go or processes.go and run
//
//	go generate ./deploy/dashboards
package main

//go:generate go run .

import (
	"encoding/json"
	"log"
	"os"
)

// files returns each dashboard by its path from this folder.
func files() map[string][]byte {
	all := map[string][]byte{}
	for _, d := range []dashboard{overview, processes} {
		text, _ := json.MarshalIndent(d.model(), "", " ") // maps, strings and numbers cannot fail
		all["../chart/dashboards/"+d.name+".json"] = append(text, '\n')
	}
	return all
}

func main() {
	for path, text := range files() {
		if err := os.WriteFile(path, text, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
