package admin

import "testing"

func TestTablesAlignWideTextAndDisarmControlCharacters(t *testing.T) {
	rows := table{{"NAME", "SCORE"}}
	rows.add("名前", 1)
	rows.add("a\x1b[2J", "")
	want := "NAME        SCORE\n" +
		"名前        1\n" +
		`"a\x1b[2J"  -` + "\n"
	if got := rows.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
