package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
}

// Call sends a request to a route beneath /admin/v1, and decodes the answer.
func (c Client) Call(ctx context.Context, method, route string, order Order, answer any) error {
	base := strings.TrimRight(strings.TrimSpace(c.URL), "/")
	if !strings.Contains(base, "://") {
		base = "http://" + base
	}
	var body []byte
	if order != (Order{}) {
		body, _ = json.Marshal(order) // a string and a number cannot fail
	}
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, base+"/admin/v1/"+route, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("--ops: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("no answer from the ops listener at %s (--ops): %w", base, errors.Unwrap(err))
	}
	defer response.Body.Close()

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

// Rooms gathers up to limit rooms over as many pages as that takes, or all if
// limit is 0. With sort there is only one page.
func (c Client) Rooms(ctx context.Context, game, sort string, limit int) (RoomPage, error) {
	all := RoomPage{Rooms: []Room{}}
	for {
		query := pageQuery(all.Next, limit, len(all.Rooms))
		query.Set("game", game)
		query.Set("sort", sort)
		var page RoomPage
		if err := c.Call(ctx, http.MethodGet, "rooms?"+query.Encode(), Order{}, &page); err != nil {
			return all, err
		}
		all.Rooms, all.Next = append(all.Rooms, page.Rooms...), page.Next
		if page.Next == "" || limit > 0 && len(all.Rooms) >= limit {
			return all, nil
		}
	}
}

// Bans gathers up to limit bans, or all if limit is 0.
func (c Client) Bans(ctx context.Context, limit int) (BanPage, error) {
	all := BanPage{Bans: []store.Ban{}}
	for {
		var page BanPage
		if err := c.Call(ctx, http.MethodGet, "bans?"+pageQuery(all.Next, limit, len(all.Bans)).Encode(), Order{}, &page); err != nil {
			return all, err
		}
		all.Bans, all.Next = append(all.Bans, page.Bans...), page.Next
		if page.Next == "" || limit > 0 && len(all.Bans) >= limit {
			return all, nil
		}
	}
}

// Results gathers up to limit results after a cursor, or all if limit is 0.
func (c Client) Results(ctx context.Context, cursor string, limit int) (ResultPage, error) {
	all := ResultPage{Results: []store.Result{}, Next: cursor}
	for {
		var page ResultPage
		if err := c.Call(ctx, http.MethodGet, "results?"+pageQuery(all.Next, limit, len(all.Results)).Encode(), Order{}, &page); err != nil {
			return all, err
		}
		all.Results, all.Next = append(all.Results, page.Results...), page.Next
		if len(page.Results) == 0 || limit > 0 && len(all.Results) >= limit {
			return all, nil
		}
	}
}

func pageQuery(cursor string, limit, have int) url.Values {
	size := store.MaxPage
	if limit > 0 {
		size = min(size, limit-have)
	}
	return url.Values{"cursor": {cursor}, "limit": {strconv.Itoa(size)}}
}
