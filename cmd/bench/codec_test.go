package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/roomtide/roomtide/proto"
)

func runCodec(t *testing.T, csv string) (r codecResult, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace.csv")
	if err := os.WriteFile(path, []byte(csv), 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if err := (&codecCommand{Trace: path, JSON: true}).Run(t.Context(), &out); err != nil {
		return r, err
	}
	return r, json.Unmarshal(out.Bytes(), &r)
}

const traceHeader = "tick,id,x,y,z,yaw,pitch\n"

func TestCodecCarriesBodiesThatRunTurnAndLeaveTheView(t *testing.T) {
	csv, samples := bytes.NewBufferString(traceHeader), 0
	for tick := range 600 {
		for body := range 9 {
			if tick%97 == 0 || (tick/50+body)%9 == 0 {
				continue
			}
			a := float64(tick)/40 + float64(body)
			fmt.Fprintf(csv, "%d,%d,%.4f,%.4f,%.4f,%.5f,%.5f\n", tick, body*1_000_003,
				12*math.Cos(a), 9*math.Sin(1.3*a), max(math.Sin(5*a), 0), a+math.Sin(7*a), math.Sin(3*a)/4)
			samples++
		}
	}
	r, err := runCodec(t, csv.String())
	if err != nil || r.Mismatches != 0 || r.EntityTicks != samples || r.Entities != 9 || r.Ticks != 593 {
		t.Fatalf("got %+v, %v", r, err)
	}
	if r.BytesPerEntityTick > 4.6 {
		t.Errorf("a body takes %.2f bytes a tick, want at most 4.6", r.BytesPerEntityTick)
	}
}

func TestCodecCountsValuesOutOfRange(t *testing.T) {
	r, err := runCodec(t, traceHeader+"-5,a,500,128,-1e999,7,NaN\n9000000000,a,0,0,0,0,0\n")
	if err != nil || r.OutOfRange != 3 || r.Mismatches != 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
}

func TestMismatchesAreWrongMissingAndExtraRows(t *testing.T) {
	schema, err := traceSchema(3)
	if err != nil {
		t.Fatal(err)
	}
	rows := &schema.NewFrame().Tables[0]
	for id := range proto.RowID(3) {
		rows.Add(proto.Row{ID: id + 1})
	}
	want := []sample{{id: 1}, {id: 2, values: [5]float64{4: 0.001}}, {id: 4}}
	if got := countMismatches(schema.Tables[0].Fields, rows, want); got != 3 {
		t.Fatalf("got %d mismatches, want 3", got)
	}
}

func TestTracesReadAlikeHoweverTheyWereSaved(t *testing.T) {
	const plain = traceHeader + "0,7,1.5,2,3,0.1,0.2\n1,7,1.75,2,3,0.3,0.2\n"
	want, err := runCodec(t, plain)
	if err != nil {
		t.Fatal(err)
	}
	for name, csv := range map[string]string{
		"a byte order mark": "\ufeff" + plain,
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"CRLF":              strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(plain, "\n", "\r"),
		"semicolons":        strings.ReplaceAll(plain, ",", ";"),
		"tabs":              strings.ReplaceAll(plain, ",", "\t"),
		"spaces":            strings.ReplaceAll(plain, ",", " , "),
		"empty lines":       "# a note; ignored\n" + strings.ReplaceAll(plain, "\n", "\n\n,,,\n"),
		"another order":     "Pitch,note,YAW,z,y,x,id,tick\n0.2,hi,0.3,3,2,1.75,7,1.0\n0.2,,0.1,3,2,1.5,7,0",
	} {
		if got, err := runCodec(t, csv); err != nil || got != want {
			t.Errorf("with %s: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}

func TestABadTraceIsRefusedWithItsLine(t *testing.T) {
	for csv, want := range map[string]string{
		traceHeader:                                      "no samples",
		"tick,id,x,y,z,yaw\n":                            "line 1: no column is named pitch",
		"x," + traceHeader:                               "line 1: two columns are named x",
		traceHeader + "0,1,2,3\n":                        "line 2: it has 4 cells",
		traceHeader + "0,1,2,5,3,4,5,6\n":                "line 2: it has 8 cells",
		traceHeader + "\n0.5,1,2,3,4,5,6\n":              `line 3: tick is "0.5"`,
		traceHeader + "0,,2,3,4,5,6\n":                   "line 2: id is empty",
		traceHeader + "0,1,\"2,5\",3,4,5,6\n":            `line 2: x is "2,5"`,
		traceHeader + "0,1,2,3,4,5,6\n0,1,2,3,4,5,6.5\n": "line 3: it has the same tick and id as line 2",
	} {
		if _, err := runCodec(t, csv); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", csv, err, want)
		}
	}
}
