package main

import (
	"os"
	"regexp"
	"testing"
)

func TestTheArchivesReadmeLinksOnlyToWhatItHolds(t *testing.T) {
	t.Chdir("../../..")
	members, err := contents("top", "roomtide", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	from := map[string]string{}
	for _, m := range members {
		from[m.name] = m.from
	}
	text, err := os.ReadFile(from["top/README.md"])
	links := regexp.MustCompile(`\]\((.+?)\)`).FindAllStringSubmatch(string(text), -1)
	if err != nil || len(links) == 0 {
		t.Fatalf("%v, and %d links", err, len(links))
	}
	for _, link := range links {
		if from["top/"+link[1]] == "" {
			t.Errorf("the archive lacks %s", link[1])
		}
	}
}
