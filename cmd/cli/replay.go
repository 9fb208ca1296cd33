package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/roomtide/roomtide/internal/engine/recording"
	"github.com/roomtide/roomtide/internal/engine/room"
	"github.com/roomtide/roomtide/internal/fleet/archive"
	"github.com/roomtide/roomtide/internal/tool/replay"
)

type replayCommand struct {
	Files  []string `arg:"" name:"file" help:"A recording. A room that changed workers has several. A folder stands for its latest room."`
	Verify bool     `help:"Run it again without serving it, and name the first tick and field that differ."`
	From   string   `placeholder:"DIR|URL" help:"An archive, as workers' --archive names it. The argument is then a room's id."`
	Listen string   `default:"127.0.0.1:8090" help:"Address for the spectator page."`
}

func (r *replayCommand) read(ctx context.Context) (*recording.Recording, error) {
	if r.From == "" {
		return recording.Read(r.Files...)
	} else if len(r.Files) > 1 {
		return nil, errors.New("with --from, name one room")
	}
	from, err := archive.Open(r.From)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "roomtide-replay")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	files, err := from.FetchRecording(ctx, r.Files[0], folder)
	if err != nil {
		return nil, err
	}
	return recording.Read(files...)
}

func (r *replayCommand) Run(c *invocation) error {
	recorded, err := r.read(c.ctx)
	if err != nil {
		return err
	}
	games, err := c.games.only(recorded.Game)
	if err != nil {
		return fmt.Errorf("the recording needs its own game's binary: %w", err)
	}
	game := games[0].(*room.Game)
	length := time.Duration(recorded.Last()-recorded.First()) * time.Second / time.Duration(recorded.TickRate)
	fmt.Fprintf(c.stdout, "Room %.64q of %s, from %s: ticks %d to %d (%v).\n",
		recorded.Room, recorded.Game, recorded.Started.Format(time.DateTime+" MST"), recorded.First(), recorded.Last(), length.Round(time.Second/10))
	for _, note := range append(recorded.Notes, recorded.Ending) {
		fmt.Fprintln(c.stdout, note)
	}
	if r.Verify {
		return recorded.Verify(game, c.stdout)
	}
	server, err := replay.New(recorded, game, games.builds()[recorded.Game])
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", r.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	fmt.Fprintf(c.stdout, "Open %s to watch. Ctrl-C stops it.\n", browsable(listener.Addr().String()))
	return server.Serve(c.ctx, listener)
}
