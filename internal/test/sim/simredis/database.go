package simredis

import (
	"bufio"
	"bytes"
	"strings"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// expireEvery is how early or late a key may expire. miniredis walks every key to do it.
const expireEvery = 250 * time.Millisecond

// Writes that add data are refused when memory is full, and those that remove it are not.
var (
	adds    = set("SET SETNX INCR HSET HSETNX HINCRBY RPUSH SADD ZADD XADD")
	removes = set("DEL HDEL SREM ZREM ZREMRANGEBYSCORE RENAME EXPIRE PEXPIRE LTRIM FLUSHALL")
	reads   = set("GET EXISTS HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS LRANGE LLEN SCARD SMEMBERS SISMEMBER ZCARD ZCOUNT ZSCORE " +
		"ZRANGE ZREVRANGE ZRANGEBYSCORE ZLEXCOUNT ZRANGEBYLEX XRANGE XLEN KEYS SCAN TYPE PTTL TIME PING HELLO CONFIG CLIENT MULTI EXEC")
)

func set(names string) map[string]bool {
	members := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		members[name] = true
	}
	return members
}

// database is the data, with the log of writes from which any earlier state can be rebuilt.
type database struct {
	redis   *miniredis.Miniredis
	log     []write
	expired time.Time
	watcher func(command []string)

	// Of the command or script that is running.
	at   time.Duration
	wall time.Time
	full bool

	// For call.
	reply  bytes.Buffer
	reader *bufio.Reader
	caller *server.Peer
}

type write struct {
	at   time.Duration
	wall time.Time
	args []string
}

func newDatabase() *database {
	d := &database{redis: miniredis.NewMiniRedis()}
	conn, _ := d.redis.Dial() // which starts it without a listener, and cannot fail
	_ = conn.Close()
	d.reader, d.caller = bufio.NewReader(&d.reply), server.NewPeer(bufio.NewWriter(&d.reply))
	return d
}

// begin sets the time for one command or script.
func (d *database) begin(at time.Duration, wall time.Time, full bool) {
	d.at, d.wall, d.full = at, wall, full
	d.redis.SetTime(wall)
	if d.expired.IsZero() {
		d.expired = wall
	}
	if passed := wall.Sub(d.expired); passed.Abs() >= expireEvery {
		d.expired = wall
		d.redis.FastForward(passed)
	}
}

func (d *database) run(peer *server.Peer, args []string) {
	switch name := strings.ToUpper(args[0]); {
	case adds[name] && d.full:
		peer.WriteError("OOM command not allowed when used memory > 'maxmemory'.")
		return
	case adds[name] || removes[name]:
		d.log = append(d.log, write{d.at, d.wall, args})
		d.full = false // Redis lets a script finish once it has written
		if d.watcher != nil {
			d.watcher(args)
		}
	case !reads[name]:
		panic("simredis: say in database.go whether " + name + " adds, removes or reads")
	}
	d.redis.Server().Dispatch(peer, args)
}

func (d *database) call(args []string) (any, error) {
	d.run(d.caller, args)
	d.caller.Flush()
	return server.ParseReply(d.reader)
}

func (d *database) asOf(at time.Duration) *database {
	older := newDatabase()
	for _, w := range d.log {
		if w.at > at {
			break
		}
		older.begin(w.at, w.wall, false)
		_, _ = older.call(w.args) // what failed then fails now
	}
	older.watcher = d.watcher
	return older
}
