package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/admin"
	"github.com/roomtide/roomtide/internal/fleet/bus"
)

type adminCreate struct {
	Game    string        `arg:"" help:"The game's name."`
	Key     string        `placeholder:"TEXT" help:"The game's own name for the room. A key that has a room gives that one."`
	Options string        `default:"null" placeholder:"JSON" help:"The room's options."`
	Payload string        `default:"null" placeholder:"JSON" help:"What the rules read with Payload."`
	Hold    time.Duration `placeholder:"DURATION" help:"How long the room waits for players. A minute by default."`
}

func (n *adminCreate) Run(c *invocation, a *adminCommand) error {
	body, err := json.Marshal(admin.NewRoom{Game: n.Game, Key: n.Key, Options: []byte(n.Options), Payload: []byte(n.Payload), HoldSeconds: n.Hold.Seconds()})
	if err != nil {
		return fmt.Errorf("--options and --payload must be JSON: %w", err)
	}
	var made bus.Created
	err = a.client().Send(c.ctx, http.MethodPost, "rooms", body, &made)
	if !made.New {
		return a.print(c, made, fmt.Sprintf("Room %s has that key already.\n", made.Room), err)
	}
	return a.print(c, made, fmt.Sprintf("Room %s was made.\n", made.Room), err)
}

type adminSend struct {
	roomArgument
	Name           string `arg:"" help:"The message's name, as in the generated types."`
	Body           string `arg:"" default:"{}" help:"The message, as JSON."`
	IdempotencyKey string `placeholder:"TEXT" help:"Makes a second try with the same key harmless."`
}

func (s *adminSend) Run(c *invocation, a *adminCommand) error {
	if s.Room == "" || s.Name == "" {
		return errNoID
	}
	var done admin.Done
	client := a.client()
	client.IdempotencyKey = s.IdempotencyKey
	err := client.Send(c.ctx, http.MethodPost, "rooms/"+url.PathEscape(s.Room)+"/messages/"+url.PathEscape(s.Name), []byte(s.Body), &done)
	return a.print(c, done, fmt.Sprintf("Room %s has the message.\n", done.Room), err)
}

type adminSleeping struct {
	Game  string `placeholder:"NAME" help:"Only this game's rooms."`
	Limit uint32 `placeholder:"N" help:"At most this many. All by default."`
}

func (s *adminSleeping) Run(c *invocation, a *adminCommand) error {
	page, err := a.client().Sleeping(c.ctx, s.Game, int(s.Limit))
	return a.print(c, page, page.String(), err)
}

type adminExport struct {
	roomArgument
	File string `arg:"" optional:"" help:"The file to make. ROOM.room by default."`
}

func (e *adminExport) Run(c *invocation, a *adminCommand) error {
	if e.Room == "" {
		return errNoID
	}
	var content []byte
	if err := a.client().Send(c.ctx, http.MethodGet, "rooms/"+url.PathEscape(e.Room)+"/export", nil, &content); err != nil {
		return err
	}
	path := cmp.Or(e.File, e.Room+".room")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) // an earlier export may be all that is left of something
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return a.print(c, admin.Done{Room: e.Room}, fmt.Sprintf("Room %s is in %s.\n", e.Room, path), cmp.Or(err, file.Close()))
}

type adminImport struct {
	File string `arg:"" help:"A file from 'admin export', or from an archive."`
}

func (i *adminImport) Run(c *invocation, a *adminCommand) error {
	content, err := os.ReadFile(i.File)
	if err != nil {
		return err
	}
	var done admin.Done
	err = a.client().Send(c.ctx, http.MethodPost, "rooms/import", content, &done)
	return a.print(c, done, fmt.Sprintf("Room %s was imported, and sleeps.\n", done.Room), err)
}

type adminDelete struct{ roomArgument }

func (d *adminDelete) Run(c *invocation, a *adminCommand) error {
	done, err := a.change(c, http.MethodDelete, "rooms/%s", d.Room, admin.Order{})
	return a.print(c, done, fmt.Sprintf("Room %s was deleted.\n", done.Room), err)
}
