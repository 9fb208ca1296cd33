package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/roomtide/roomtide/proto"
)

// maxTraceBytes is about twenty million samples, which are all held in memory.
const maxTraceBytes = 1 << 30

var traceColumns = []string{"tick", "id", "x", "y", "z", "yaw", "pitch"}

// trace is a recorded match.
type trace struct {
	bodies int
	ticks  [][]sample // in order of tick, and then of id
}

// sample is one body at one tick.
type sample struct {
	tick   int64
	id     proto.RowID // numbered from 1 as they first appear, as a room would
	line   int32
	values [5]float64
}

func (t *trace) mostAtOnce() int {
	return len(slices.MaxFunc(t.ticks, func(a, b []sample) int { return len(a) - len(b) }))
}

// interval returns the shortest step between ticks, up to 60.
func (t *trace) interval() int {
	least := uint64(60)
	for i := 1; i < len(t.ticks); i++ {
		least = min(least, uint64(t.ticks[i][0].tick-t.ticks[i-1][0].tick))
	}
	return int(least)
}

func openTrace(ctx context.Context, name string) (*trace, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := readTrace(ctx, file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// readTrace reads CSV whose first line names its columns, in any order. Other
// columns, blank lines and lines that start with # are ignored, and the samples
// may come in any order.
func readTrace(ctx context.Context, file io.Reader) (*trace, error) {
	limited := &io.LimitedReader{R: file, N: maxTraceBytes + 1}
	records := newCSVReader(limited)
	var columns []int
	var samples []sample
	width, ids := 0, map[string]proto.RowID{}
	for ctx.Err() == nil {
		record, err := records.Read()
		switch {
		case limited.N == 0:
			return nil, fmt.Errorf("a trace is at most %d MiB", maxTraceBytes>>20)
		case errors.Is(err, io.EOF):
			return groupByTick(samples, len(ids))
		case err != nil:
			return nil, err
		}
		for i := range record {
			record[i] = strings.TrimSpace(record[i])
		}
		line, _ := records.FieldPos(0)
		switch {
		case slices.Max(record) == "": // every cell is empty
		case columns == nil:
			width = len(record)
			columns, err = findColumns(record)
		case len(record) <= slices.Max(columns) || len(record) > width && slices.Max(record[width:]) != "":
			err = fmt.Errorf("it has %d cells, and the header has %d", len(record), width)
		default:
			var s sample
			s, err = parseSample(record, columns, ids)
			s.line = int32(line)
			samples = append(samples, s)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	return nil, ctx.Err()
}

// newCSVReader takes UTF-8, or UTF-16 with a byte order mark. Cells are split by
// commas, semicolons or tabs: whichever comes first.
func newCSVReader(file io.Reader) *csv.Reader {
	text := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	start, _ := text.Peek(1024) // an error comes again when the text is read
	var lines io.Reader = text
	if !bytes.ContainsRune(start, '\n') { // lines end in carriage returns alone
		lines = transform.NewReader(text, runes.Map(func(c rune) rune {
			if c == '\r' {
				return '\n'
			}
			return c
		}))
	}
	records := csv.NewReader(lines)
	for line := range bytes.Lines(start) {
		if i := bytes.IndexAny(line, ",;\t"); i >= 0 && line[0] != '#' {
			records.Comma = rune(line[i])
			break
		}
	}
	records.Comment, records.FieldsPerRecord, records.ReuseRecord = '#', -1, true
	records.TrimLeadingSpace = records.Comma != '\t'
	return records
}

func findColumns(header []string) ([]int, error) {
	var columns []int
	for _, name := range traceColumns {
		is := func(cell string) bool { return strings.EqualFold(cell, name) }
		i := slices.IndexFunc(header, is)
		if i < 0 {
			return nil, fmt.Errorf("no column is named %s: a trace starts with the header %s", name, strings.Join(traceColumns, ","))
		}
		if slices.ContainsFunc(header[i+1:], is) {
			return nil, fmt.Errorf("two columns are named %s", name)
		}
		columns = append(columns, i)
	}
	return columns, nil
}

func parseSample(record []string, columns []int, ids map[string]proto.RowID) (s sample, err error) {
	tick, err := strconv.ParseFloat(record[columns[0]], 64)
	if err != nil || tick != math.Trunc(tick) || math.Abs(tick) >= 1<<53 {
		return s, fmt.Errorf("tick is %.40q, which is not a whole number of up to 15 digits", record[columns[0]])
	}
	id := record[columns[1]]
	if id == "" {
		return s, errors.New("id is empty")
	}
	if ids[id] == 0 {
		ids[id] = proto.RowID(len(ids) + 1)
	}
	s.tick, s.id = int64(tick), ids[id]
	for i, column := range columns[2:] {
		if s.values[i], err = strconv.ParseFloat(record[column], 64); errors.Is(err, strconv.ErrSyntax) {
			return s, fmt.Errorf("%s is %.40q, which is not a number such as -12.5", traceColumns[2+i], record[column])
		}
	}
	return s, nil
}

func groupByTick(samples []sample, bodies int) (*trace, error) {
	if len(samples) == 0 {
		return nil, errors.New("the trace has no samples")
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.id, b.id), cmp.Compare(a.line, b.line))
	})
	t, start := &trace{bodies: bodies}, 0
	for i, s := range samples {
		switch {
		case i+1 == len(samples) || samples[i+1].tick != s.tick:
			t.ticks, start = append(t.ticks, samples[start:i+1]), i+1
		case samples[i+1].id == s.id:
			return nil, fmt.Errorf("line %d: it has the same tick and id as line %d", samples[i+1].line, s.line)
		}
	}
	return t, nil
}
