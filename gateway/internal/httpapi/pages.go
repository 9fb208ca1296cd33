package httpapi

import (
	"maps"
	"sync"
	"time"
)

// A listing that looked at costlyPage rooms or more answers equal requests for pageLife. So a lobby
// costs the same however many visit it, and a small fleet's lists are exact.
const (
	costlyPage = 50
	pageLife   = time.Second
)

// pageCache is safe for concurrent use. The budget for listings bounds its size.
type pageCache struct {
	mu    sync.Mutex
	pages map[string]cachedPage
}

type cachedPage struct {
	roomPage
	expires time.Time
}

func (c *pageCache) get(now time.Time, query string) (roomPage, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	page := c.pages[query]
	return page.roomPage, now.Before(page.expires)
}

func (c *pageCache) put(now time.Time, query string, page roomPage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.pages, func(_ string, p cachedPage) bool { return !now.Before(p.expires) })
	c.pages[query] = cachedPage{page, now.Add(pageLife)}
}
