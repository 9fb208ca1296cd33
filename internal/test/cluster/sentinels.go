package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// StartSentinels adds a replica and three Sentinels, of which any two can promote it. It returns
// them, and a value for --redis that names only the first, so that a client starts with that one.
// The cluster must not be Secure.
func (c *Cluster) StartSentinels(downAfter time.Duration) (sentinels []*Redis, url string) {
	c.t.Helper()
	ctx, primary := context.Background(), portOf(c.Redis.Addr)
	c.Replica = c.newRedis()
	c.Replica.extra = fmt.Sprintf("replicaof 127.0.0.1 %d\n", primary)
	c.Replica.Start()
	c.Replica.await("to copy the primary", func() bool {
		return strings.Contains(c.Replica.Client.Info(ctx, "replication").Val(), "master_link_status:up")
	})
	for range 3 {
		s := c.newRedis()
		s.run("redis-sentinel", fmt.Sprintf("sentinel monitor %[1]s 127.0.0.1 %[2]d 2\nsentinel down-after-milliseconds %[1]s %[3]d\nsentinel failover-timeout %[1]s 3000\n",
			masterName, primary, downAfter.Milliseconds()))
		sentinels = append(sentinels, s)
	}
	for _, s := range sentinels {
		s.await("to find the replica and the other Sentinels", func() bool {
			return strings.Contains(s.Client.Info(ctx, "sentinel").Val(), "slaves=1,sentinels=3")
		})
	}
	return sentinels, sentinels[0].URL() + "?master_name=" + masterName
}
