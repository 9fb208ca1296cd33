package embedded

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

//go:embed dump.lua
var dumpScript string

// Dump is all that a Redis holds, as the commands that would put it into an empty one.
type Dump [][][]byte

func connect(url string) (*redis.Client, error) {
	o, err := redis.ParseURL(url)
	if err != nil {
		return nil, err
	}
	o.ReadTimeout, o.MaxRetries, o.DisableIdentity = -1, -1, true
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(o), nil
}

// DumpRedis reads a server from StartRedis at one instant.
func DumpRedis(ctx context.Context, url string) (Dump, error) {
	client, err := connect(url)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	commands, err := client.Eval(ctx, dumpScript, nil).Slice()
	dump := make(Dump, len(commands))
	for i, command := range commands {
		words, _ := command.([]any)
		for _, word := range words {
			dump[i] = append(dump[i], fmt.Append(nil, word))
		}
	}
	return dump, err
}

// Load fills a new server from StartRedis, or leaves it empty and fails.
func (d Dump) Load(ctx context.Context, url string) error {
	client, err := connect(url)
	if err != nil {
		return err
	}
	defer client.Close()
	if _, err = client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for _, command := range d {
			words := make([]any, len(command))
			for i, word := range command {
				words[i] = word
			}
			p.Do(ctx, words...)
		}
		return nil
	}); err != nil {
		client.FlushAll(ctx)
	}
	return err
}
