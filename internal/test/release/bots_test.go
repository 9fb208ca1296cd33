package release

import (
	"encoding/json"
	"testing"
)

func TestBotsKeepTheirReleasedJSONFields(t *testing.T) {
	t.Parallel()
	checkKept(t, "bots.txt", botsFields(t, today))
}

// botsFields lists the fields of `bots --json`, which has them all whatever the bots met.
func botsFields(t *testing.T, v version) []string {
	f := startFleet(t, v, 1)
	out := run(t, ".", f.Binary, "bots", "--json", "--url="+f.URLs()[0], "--game=dots", "--players=2", "--spectators=1", "--duration=1s")
	var summary any
	must(t, json.Unmarshal([]byte(out), &summary))
	return sorted(jsonFields("", summary))
}
