package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/redis/go-redis/v9"
)

// A dump is all that a Redis held, as text. Its first line is "TIME" and the server's
// clock in ms. Each other line is a command that puts something back, with tabs between
// its words. A word that is not plain text is "gzip:" and its compressed bytes in base64.
const binaryMark = "gzip:"

// dumpRedis reads a server that nothing else is using.
func dumpRedis(t *testing.T, r *redis.Client) []string {
	ctx := t.Context()
	lines := []string{fmt.Sprint("TIME\t", r.Time(ctx).Val().UnixMilli())}
	for _, key := range sorted(r.Keys(ctx, "*").Val()) {
		add := func(command string, words ...string) {
			line := command + "\t" + key
			for _, word := range words {
				line += "\t" + encodeWord(t, word)
			}
			lines = append(lines, line)
		}
		switch kind := r.Type(ctx, key).Val(); kind {
		case "string":
			add("SET", r.Get(ctx, key).Val())
		case "list":
			add("RPUSH", r.LRange(ctx, key, 0, -1).Val()...)
		case "set":
			add("SADD", sorted(r.SMembers(ctx, key).Val())...)
		case "hash":
			add("HSET", pairs(r.HGetAll(ctx, key).Val())...)
		case "zset":
			for _, z := range r.ZRangeWithScores(ctx, key, 0, -1).Val() {
				add("ZADD", strconv.FormatFloat(z.Score, 'f', -1, 64), fmt.Sprint(z.Member))
			}
		case "stream":
			for _, entry := range r.XRange(ctx, key, "-", "+").Val() {
				add("XADD", append([]string{entry.ID}, pairs(entry.Values)...)...)
			}
		default:
			t.Fatalf("cannot dump %s, of the type %q", key, kind)
		}
		if left := r.PTTL(ctx, key).Val(); left > 0 {
			add("PEXPIRE", fmt.Sprint(left.Milliseconds()))
		}
	}
	return lines
}

func pairs[V any](fields map[string]V) (words []string) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		words = append(words, name, fmt.Sprint(fields[name]))
	}
	return words
}

var milliseconds = regexp.MustCompile(`\b\d{13}\b`)

// loadRedis fills a server as if a dump had been taken just now. Deadlines are stored as
// times in ms, so each number in plain text within a year of the dump's time moves by its age.
func loadRedis(t *testing.T, r *redis.Client, dump []string) {
	dumped, err := strconv.ParseInt(strings.TrimPrefix(dump[0], "TIME\t"), 10, 64)
	must(t, err)
	age := r.Time(t.Context()).Val().UnixMilli() - dumped
	shift := func(number string) string {
		ms, _ := strconv.ParseInt(number, 10, 64) // it has only 13 digits
		if max(ms-dumped, dumped-ms) > (365 * 24 * time.Hour).Milliseconds() {
			return number
		}
		return fmt.Sprint(ms + age)
	}
	commands := r.Pipeline()
	for _, line := range dump[1:] {
		var words []any
		for word := range strings.SplitSeq(line, "\t") {
			if packed, binary := strings.CutPrefix(word, binaryMark); binary {
				words = append(words, decodeWord(t, packed))
			} else {
				words = append(words, milliseconds.ReplaceAllStringFunc(word, shift))
			}
		}
		commands.Do(t.Context(), words...)
	}
	_, err = commands.Exec(t.Context())
	must(t, err)
}

func encodeWord(t *testing.T, word string) string {
	if utf8.ValidString(word) && !strings.ContainsFunc(word, unicode.IsControl) && !strings.HasPrefix(word, binaryMark) {
		return word
	}
	return binaryMark + base64.StdEncoding.EncodeToString(compress(t, []byte(word)))
}

func decodeWord(t *testing.T, packed string) []byte {
	compressed, err := base64.StdEncoding.DecodeString(packed)
	must(t, err)
	return decompress(t, compressed)
}

func compress(t *testing.T, content []byte) []byte {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(content)
	must(t, err)
	must(t, w.Close())
	return compressed.Bytes()
}

func decompress(t *testing.T, compressed []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	must(t, err)
	content, err := io.ReadAll(r)
	must(t, err)
	return content
}
