package explore

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/roomtide/roomtide/internal/test/sim"
	"github.com/roomtide/roomtide/roomd/game"
)

const (
	coinsEach = 2
	// bankLatency is each way. It is long enough for moves and crashes to fall within a call.
	bankLatency = 25 * time.Millisecond
)

var (
	withdraw = bankCall("withdraw", (*bank).issue)
	deposit  = bankCall("deposit", (*bank).take)
)

// slip is a request to the bank.
type slip struct {
	Room  string
	Coins []int
	// Retry is for a request whose first call failed, and which the bank may yet have
	// seen under the same Reference. Any other repeat must come with the same key.
	Reference string
	Retry     bool
}

// bank is the market's backend. It is safe for concurrent use.
type bank struct {
	log *sim.Log

	mu      sync.Mutex
	answers map[string][]int // by key, and by reference
	// coins are by serial number.
	coins []coinHistory
}

// coinHistory is what the bank and the players have seen of one coin.
type coinHistory struct {
	// rooms are those that it has been in, starting with the one that drew it.
	rooms []string
	// deposits name the room of each.
	deposits []string
	// holder is the last player who was seen with it.
	holder string
}

func bankCall(name string, act func(*bank, slip) []int) *game.Call[slip, []int] {
	return game.NewCall(name, func(ctx context.Context, key string, request slip) ([]int, error) {
		host, backend := sim.Caller(ctx)
		if !host.Sleep(ctx, bankLatency) || host.Dead() {
			return nil, errors.New("the request did not arrive")
		}
		answer := backend.(*bank).once(key, request, act)
		backend.(*bank).log.Note(host.Name, "calls %s for %s with %v, key %s, and gets %v", name, request.Room, request.Coins, key, answer)
		host.Sleep(ctx, bankLatency)
		return answer, ctx.Err()
	})
}

func (b *bank) once(key string, request slip, act func(*bank, slip) []int) []int {
	b.mu.Lock()
	defer b.mu.Unlock()
	answer, repeated := b.answers[key]
	if !repeated && request.Retry {
		answer, repeated = b.answers[request.Reference]
	}
	if !repeated {
		answer = act(b, request)
	}
	b.answers[key], b.answers[request.Reference] = answer, answer
	return answer
}

func (b *bank) issue(request slip) (serials []int) {
	for range coinsEach {
		serials = append(serials, len(b.coins))
		b.coins = append(b.coins, coinHistory{rooms: []string{request.Room}})
	}
	return serials
}

func (b *bank) take(request slip) []int {
	for _, serial := range request.Coins {
		b.coins[serial].deposits = append(b.coins[serial].deposits, request.Room)
	}
	return nil
}

// sighted notes that a player sees a coin in its purse.
func (b *bank) sighted(serial int, room, holder string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := &b.coins[serial]
	if c.holder = holder; c.rooms[len(c.rooms)-1] != room {
		c.rooms = append(c.rooms, room)
	}
}

func decodeCoins(payload json.RawMessage) (serials []int) {
	if err := json.Unmarshal(payload, &serials); err != nil {
		panic(err)
	}
	return serials
}
