package sim

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim/simnet"
)

// Bucket is the archive's store. It is safe for concurrent use.
type Bucket struct {
	mu      sync.Mutex
	objects map[string][]byte
	outages int
	delay   time.Duration
}

func (b *Bucket) locked(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

// Stop fails every request, those that are under way too, which may have taken effect.
func (b *Bucket) Stop() (restart func()) {
	b.locked(func() { b.outages++ })
	return func() { b.locked(func() { b.outages-- }) }
}

// Slow adds a delay before each request takes effect, and another before its answer.
func (b *Bucket) Slow(by time.Duration) (heal func()) {
	b.locked(func() { b.delay += by })
	return func() { b.locked(func() { b.delay -= by }) }
}

// Names lists the objects.
func (b *Bucket) Names() (names []string) {
	b.locked(func() { names = slices.Sorted(maps.Keys(b.objects)) })
	return names
}

// Replace changes an object behind the fleet's back.
func (b *Bucket) Replace(name string, content []byte) (old []byte) {
	b.locked(func() { old, b.objects[name] = b.objects[name], content })
	return old
}

// bucketClient is one host's archive.Objects.
type bucketClient struct {
	*Bucket
	host *simnet.Host
}

var errBucketDown = errors.New("the bucket is not answering")

func (c bucketClient) travel(ctx context.Context) (err error) {
	var delay time.Duration
	c.locked(func() { delay = c.delay })
	c.host.Sleep(ctx, 5*time.Millisecond+delay)
	dead := c.host.Dead()
	c.locked(func() {
		if dead || c.outages > 0 {
			err = errBucketDown
		}
	})
	return cmp.Or(ctx.Err(), err)
}

func (c bucketClient) request(ctx context.Context, effect func()) error {
	if err := c.travel(ctx); err != nil {
		return err
	}
	c.locked(effect)
	return c.travel(ctx)
}

func (c bucketClient) Put(ctx context.Context, name string, content io.Reader, _ int64) error {
	all, err := io.ReadAll(content)
	return cmp.Or(err, c.request(ctx, func() { c.objects[name] = all }))
}

func (c bucketClient) Get(ctx context.Context, name string) (io.ReadCloser, error) {
	var content []byte
	err := c.request(ctx, func() { content = c.objects[name] })
	if err == nil && content == nil {
		err = fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(content)), err
}

func (c bucketClient) List(ctx context.Context, folder string, each func(string) error) error {
	var names []string
	err := c.request(ctx, func() { names = slices.Sorted(maps.Keys(c.objects)) })
	for _, name := range names {
		if err == nil && strings.HasPrefix(name, folder+"/") {
			err = each(name)
		}
	}
	return err
}

func (c bucketClient) Delete(ctx context.Context, name string) error {
	return c.request(ctx, func() { delete(c.objects, name) })
}
