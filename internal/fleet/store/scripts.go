package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/roomtide/roomtide/internal/fleet/ident"
)

// Every script, with the libraries in lua/lib that it needs. A library may use those before it.
var (
	renewLease          = newScript("directory/renew_lease", "directory load tracks orders hosts idle")
	beat                = newScript("directory/beat", "directory")
	noteOffline         = newScript("directory/note_offline", "directory")
	retireWorker        = newScript("directory/retire_worker", "directory state room seat index sleep removal")
	countFreeSlots      = newScript("directory/count_free_slots", "directory room load tracks hosts moves")
	listWorkers         = newScript("directory/list_workers", "directory load hosts")
	readClock           = newScript("directory/read_clock", "directory")
	announceSites       = newScript("directory/announce_sites", "directory")
	listSites           = newScript("directory/list_sites", "directory")
	giveOrder           = newScript("directory/give_order", "directory tracks orders")
	announce            = newScript("directory/announce", "")
	claimRoom           = newScript("directory/claim_room", "directory state room seat index load tracks hosts moves")
	sweep               = newScript("directory/sweep", "directory state clock room seat index sleep removal load tracks hosts moves idle")
	describeRooms       = newScript("directory/describe_rooms", "directory room")
	lookUpCode          = newScript("directory/look_up_code", "directory code")
	reserveSeat         = newScript("directory/reserve_seat", "directory state room seat index sleep removal transfer load tracks hosts placement code repair admission party follow")
	admitSpectator      = newScript("directory/admit_spectator", "directory room seat index load tracks hosts placement code repair admission party follow")
	listSeats           = newScript("directory/list_seats", "directory room seat")
	reportSpectators    = newScript("directory/report_spectators", "directory")
	startTransfer       = newScript("directory/start_transfer", "directory room seat index transfer load tracks hosts placement code repair admission")
	finishTransfer      = newScript("directory/finish_transfer", "directory room seat index transfer")
	findTransferredSeat = newScript("directory/find_transferred_seat", "directory room seat index transfer code repair admission")
	createRoom          = newScript("directory/create_room", "directory room seat index load tracks hosts placement code repair admission")
	stopRoom            = newScript("directory/stop_room", "directory state room seat index sleep removal code repair admission")

	wakeRoom     = newScript("sleep/wake", "directory state room seat index sleep removal load tracks hosts moves placement code repair admission")
	takeDue      = newScript("sleep/take_due", "directory")
	evictRoom    = newScript("sleep/evict", "directory state room seat index sleep")
	putSleeper   = newScript("sleep/put", "directory state room seat index sleep code repair admission")
	indexArchive = newScript("sleep/index", "directory room")

	save       = newScript("roomstate/save", "directory state room seat index sleep transfer write")
	handOver   = newScript("roomstate/hand_over", "directory state room seat index sleep transfer write load tracks hosts moves repair")
	returnRoom = newScript("roomstate/return_room", "directory state room seat index load tracks hosts moves")
	endRoom    = newScript("roomstate/end_room", "directory state room seat index sleep transfer removal")

	raiseFence   = newScript("shard/raise_fence", "state shard")
	writeState   = newScript("shard/write_state", "state shard")
	putState     = newScript("shard/put_state", "state shard")
	evictState   = newScript("shard/evict_state", "state shard")
	discardState = newScript("shard/discard_state", "state shard")

	enqueue      = newScript("matchmaking/enqueue", "directory room seat ticket party")
	updateTicket = newScript("matchmaking/update_ticket", "directory ticket")
	updateParty  = newScript("matchmaking/update_party", "directory room seat code ticket party")
	claimQueue   = newScript("matchmaking/claim_queue", "directory")
	match        = newScript("matchmaking/match", "directory room seat index load tracks hosts placement repair ticket")
)

// args reach a script as JSON, and are its table of the same name.
type args map[string]any

// asJSON is an argument that a script gets as a string of JSON, to store as it is.
type asJSON struct{ value any }

// MarshalText returns that string.
func (j asJSON) MarshalText() ([]byte, error) { return json.Marshal(j.value) }

// MarshalBinary lets it be a whole argument of a command too.
func (j asJSON) MarshalBinary() ([]byte, error) { return j.MarshalText() }

func fenceArgs(f ident.Fence) args { return args{"epoch": f.Epoch, "nonce": f.Nonce} }

// client is what the parts of a store share.
type client struct {
	redis   redis.UniversalClient
	cluster *redis.ClusterClient // the same, if it is one
	resting *restingShards
	rosters *rosterWrites
	// fleet is --prefix, and prefix starts every key that this client uses.
	fleet, prefix string
	failures      prometheus.Counter
	duration      prometheus.Observer
}

// eval runs a script and returns its reply as it came. Only writes have more arguments.
func (c *client) eval(ctx context.Context, s script, a args, more ...any) (any, error) {
	text, err := json.Marshal(a)
	if err != nil {
		return nil, fmt.Errorf("encode the arguments of %s: %w", s.name, err)
	}
	if c.Sharded() { // whose client would wait ioTimeout for each of its attempts
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, ioTimeout)
		defer cancel()
	}
	start := time.Now()
	reply, err := s.linked().Run(ctx, c.redis, c.declaredKeys(), append([]any{c.prefix, text}, more...)...).Result()
	c.duration.Observe(time.Since(start).Seconds())
	return reply, c.failed(s.name, err)
}

// failed counts and wraps an error, and passes nil through.
func (c *client) failed(operation string, err error) error {
	if err == nil {
		return nil
	}
	c.failures.Inc()
	if c.Sharded() {
		c.cluster.ReloadState(context.Background()) // in the background, in case a replica has taken over
	}
	return fmt.Errorf("redis %s: %w", operation, err)
}
