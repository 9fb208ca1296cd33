package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/redis/go-redis/v9"
)

const masterName = "roomtide"

// Redis is a redis-server process that can be stopped and started on one port.
type Redis struct {
	*child
	Addr string
	// Client reaches this server, whether or not it is the primary.
	Client *redis.Client

	cluster *Cluster
	dir     string
	extra   string // lines of configuration
}

func (c *Cluster) newRedis() *Redis {
	c.t.Helper()
	dir, err := os.MkdirTemp(c.dir, "redis-")
	check(c.t, err)
	r := &Redis{Addr: FreeAddr(c.t), cluster: c, dir: dir}
	options := &redis.Options{Addr: r.Addr, DisableIdentity: true, ReadTimeout: Patience}
	if c.Certs != nil {
		options.Password, options.TLSConfig = Password, c.Certs.Config()
	}
	r.Client = redis.NewClient(options)
	c.t.Cleanup(func() { r.Client.Close() })
	return r
}

// URL returns the server's address with its login.
func (r *Redis) URL() string {
	if r.cluster.Certs != nil {
		return "rediss://:" + Password + "@" + r.Addr
	}
	return "redis://" + r.Addr
}

func (c *Cluster) redisURL() string {
	switch {
	case c.Shards != nil:
		return c.Shards.URL()
	case c.sentinel == "":
		return c.Redis.URL()
	case c.Certs != nil:
		return c.sentinel + "?master_name=" + masterName + "&password=" + Password
	}
	return c.sentinel + "?master_name=" + masterName
}

// Start starts the server: with its data after Stop, and empty after Kill.
func (r *Redis) Start() {
	r.cluster.t.Helper()
	r.run("redis-server", "save \"\"\nrepl-diskless-sync-delay 0\n"+r.extra)
	_ = os.Remove(filepath.Join(r.dir, "dump.rdb"))
}

// Stop saves the data and shuts the server down.
func (r *Redis) Stop() {
	r.t.Helper()
	check(r.t, r.Client.ConfigSet(context.Background(), "save", "3600 1").Err())
	r.child.Stop()
}

// Keys lists the keys that match a pattern.
func (r *Redis) Keys(pattern string) []string {
	r.t.Helper()
	keys, err := r.Client.Keys(context.Background(), pattern).Result()
	check(r.t, err)
	return keys
}

func (r *Redis) run(name, config string) {
	c := r.cluster
	c.t.Helper()
	listen := fmt.Sprintf("port %d\n", portOf(r.Addr))
	if c.Certs != nil {
		listen = fmt.Sprintf("port 0\ntls-port %d\ntls-replication yes\ntls-ca-cert-file %q\ntls-cert-file %q\ntls-key-file %q\nrequirepass %s\n",
			portOf(r.Addr), c.Certs.CA, c.Certs.Cert, c.Certs.Key, Password)
	}
	path := filepath.Join(r.dir, "redis.conf")
	check(c.t, os.WriteFile(path, fmt.Appendf(nil, "bind 127.0.0.1\ndir %q\n%s%s", r.dir, listen, config), 0o600))
	r.child = c.spawn(name, program(c.t, name), []string{path}, nil)
	r.await("to listen", func() bool { return listening(r.Addr) })
	r.await("to answer", func() bool { return r.Client.Ping(context.Background()).Err() == nil })
}

// addSentinel adds a replica and one Sentinel, which promotes the replica about
// two seconds after the primary is killed.
func (c *Cluster) addSentinel() {
	c.t.Helper()
	ctx, primary := context.Background(), portOf(c.Redis.Addr)
	c.Replica = c.newRedis()
	c.Replica.extra = fmt.Sprintf("replicaof 127.0.0.1 %d\n", primary)
	config := fmt.Sprintf("sentinel monitor %[1]s 127.0.0.1 %[2]d 1\nsentinel down-after-milliseconds %[1]s 1500\nsentinel failover-timeout %[1]s 5000\n", masterName, primary)
	if c.Certs != nil {
		c.Replica.extra += "masterauth " + Password + "\n"
		config += "sentinel auth-pass " + masterName + " " + Password + "\n"
	}
	c.Replica.Start()
	c.Replica.await("to copy the primary", func() bool {
		return strings.Contains(c.Replica.Client.Info(ctx, "replication").Val(), "master_link_status:up")
	})
	sentinel := c.newRedis()
	sentinel.run("redis-sentinel", config)
	sentinel.await("to find the replica", func() bool {
		return strings.Contains(sentinel.Client.Do(ctx, "sentinel", "replicas", masterName).String(), "master-link-status:ok")
	})
	c.sentinel = sentinel.URL()
}
