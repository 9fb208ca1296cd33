// Package dial holds what connecting to NATS and to Redis have in common.
package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"golang.org/x/time/rate"

	"github.com/roomtide/roomtide/internal/fleet/clock"
)

// TLSFiles names PEM files, any of which may be empty.
type TLSFiles struct {
	CA   string `help:"PEM file of the authority that signed the server's certificate." placeholder:"FILE"`
	Cert string `help:"PEM file of a client certificate." placeholder:"FILE"`
	Key  string `help:"PEM file of the client certificate's key." placeholder:"FILE"`
}

// Given reports whether any file is named.
func (f TLSFiles) Given() bool { return f != TLSFiles{} }

// Config reads the files.
func (f TLSFiles) Config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		pem, err := os.ReadFile(f.CA)
		if err != nil {
			return nil, fmt.Errorf("read the CA: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", f.CA)
		}
	}
	if f.Cert != "" || f.Key != "" {
		pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		if err != nil {
			return nil, fmt.Errorf("read the client certificate and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// Wait calls try until it succeeds, so that a service may start before what it
// depends on. It gives up on an error that waiting cannot mend: a certificate
// that does not verify, or one for which refused is true.
func Wait(ctx context.Context, log *slog.Logger, name, address string, try func() error, refused func(error) bool) error {
	complain := rate.Sometimes{Interval: 30 * time.Second}
	for {
		err := try()
		if err == nil {
			return nil
		}
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || refused(err) {
			return fmt.Errorf("%s at %s: %w", name, address, err)
		}
		complain.Do(func() { log.Warn("waiting for "+name, "address", address, "error", err) })
		if !clock.Sleep(ctx, 200*time.Millisecond) {
			return ctx.Err()
		}
	}
}
