package admin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/roomtide/roomtide/internal/fleet/store"
	"github.com/roomtide/roomtide/proto"
)

const (
	clientTimeout = 30 * time.Second
	maxAnswer     = 64 << 20
)

// Client calls the admin API.
type Client struct {
	// URL is an ops listener's, with or without its scheme.
	URL   string
	Token string
	// IdempotencyKey is for a message.
	IdempotencyKey string
	// HTTP is nil for the default.
	HTTP *http.Client
}

// Call sends a request to a route beneath /admin/v1, and decodes the answer.
func (c Client) Call(ctx context.Context, method, route string, order Order, answer any) error {
	var body []byte
	if order != (Order{}) {
		body, _ = json.Marshal(order) // a string and a number cannot fail
	}
	return c.Send(ctx, method, route, body, answer)
}

// Send is Call with any body. An answer that is a *[]byte gets a room file.
func (c Client) Send(ctx context.Context, method, route string, body []byte, answer any) error {
	base := strings.TrimRight(strings.TrimSpace(c.URL), "/")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, base+"/admin/v1/"+route, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("--ops: %w", err)
	}
	if c.IdempotencyKey != "" {
		request.Header.Set("Idempotency-Key", c.IdempotencyKey)
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return fmt.Errorf("no answer from the ops listener at %s (--ops): %w", base, errors.Unwrap(err))
	}
	defer response.Body.Close()

	if file, ok := answer.(*[]byte); ok && response.Header.Get("Content-Type") == "application/gzip" {
		*file, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
		return err
	}
	var refusal struct{ Error *proto.Error }
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	switch {
	case response.StatusCode == http.StatusOK && decoder.Decode(answer) == nil:
		return nil
	case decoder.Decode(&refusal) != nil || refusal.Error == nil:
		return fmt.Errorf("%s answered %s, and not as the admin API does: --ops must name an ops listener", base, response.Status)
	case refusal.Error.Code == proto.CodeUnauthorized:
		return fmt.Errorf("%s: set --admin-token or ROOMTIDE_ADMIN_TOKEN", refusal.Error.Message)
	}
	return errors.New(refusal.Error.Message)
}

// Rooms gathers up to limit rooms, or all if limit is 0. With sort there is only one page.
func (c Client) Rooms(ctx context.Context, game, sort string, limit int) (RoomPage, error) {
	return c.rooms(ctx, url.Values{"game": {game}, "sort": {sort}}, limit)
}

// Sleeping is Rooms for those that sleep.
func (c Client) Sleeping(ctx context.Context, game string, limit int) (SleeperPage, error) {
	page, err := c.rooms(ctx, url.Values{"game": {game}, "asleep": {"true"}}, limit)
	return SleeperPage(page), err
}

func (c Client) rooms(ctx context.Context, query url.Values, limit int) (RoomPage, error) {
	rooms, next, err := gather(ctx, c, "rooms", query, limit, func(p RoomPage) ([]Room, string) { return p.Rooms, p.Next })
	return RoomPage{rooms, next}, err
}

// Bans gathers up to limit bans, or all if limit is 0.
func (c Client) Bans(ctx context.Context, limit int) (BanPage, error) {
	bans, next, err := gather(ctx, c, "bans", url.Values{}, limit, func(p BanPage) ([]store.Ban, string) { return p.Bans, p.Next })
	return BanPage{bans, next}, err
}

// Results gathers up to limit results after a cursor, or all if limit is 0.
func (c Client) Results(ctx context.Context, cursor string, limit int) (ResultPage, error) {
	query := url.Values{"cursor": {cursor}}
	results, next, err := gather(ctx, c, "results", query, limit, func(p ResultPage) ([]store.Result, string) { return p.Results, p.Next })
	return ResultPage{results, next}, err
}

// gather reads pages until it has limit items, or until the cursor is empty or stops moving.
func gather[Page, Item any](ctx context.Context, c Client, route string, query url.Values, limit int, open func(Page) ([]Item, string)) ([]Item, string, error) {
	all := []Item{}
	if limit <= 0 {
		limit = math.MaxInt
	}
	for {
		query.Set("limit", strconv.Itoa(min(store.MaxPage, limit-len(all))))
		var page Page
		if err := c.Call(ctx, http.MethodGet, route+"?"+query.Encode(), Order{}, &page); err != nil {
			return all, query.Get("cursor"), err
		}
		items, next := open(page)
		all = append(all, items...)
		if next == "" || next == query.Get("cursor") || len(all) >= limit {
			return all, next, nil
		}
		query.Set("cursor", next)
	}
}
