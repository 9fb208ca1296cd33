// Package token issues and checks session tokens, which are JWTs signed with HS256.
package token

import (
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/roomtide/roomtide/internal/core"
	"github.com/roomtide/roomtide/internal/ident"
	"github.com/roomtide/roomtide/proto"
)

const issuer = "roomtide"

type claims struct {
	Name string `json:"name"`
	jwt.RegisteredClaims
}

// Signer is safe for concurrent use.
type Signer struct {
	secret   []byte
	accepted jwt.VerificationKeySet
	lifetime time.Duration
	parser   *jwt.Parser
}

// NewSigner signs with secret, and also accepts what previous signed unless it is empty.
func NewSigner(secret, previous string, lifetime time.Duration) *Signer {
	s := &Signer{
		secret: []byte(secret), lifetime: lifetime,
		parser: jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithIssuer(issuer), jwt.WithExpirationRequired()),
	}
	s.accepted.Keys = append(s.accepted.Keys, s.secret)
	if previous != "" {
		s.accepted.Keys = append(s.accepted.Keys, []byte(previous))
	}
	return s
}

// Guest makes a new session.
func (s *Signer) Guest(name string, now time.Time) (proto.Session, error) {
	session := proto.Session{ID: ident.New(), Name: CleanName(name), ExpiresAt: now.Add(s.lifetime).Unix()}
	if session.Name == "" {
		session.Name = guestName()
	}
	var err error
	session.Token, err = jwt.NewWithClaims(jwt.SigningMethodHS256, claims{session.Name, jwt.RegisteredClaims{
		Issuer: issuer, Subject: session.ID, ExpiresAt: jwt.NewNumericDate(time.Unix(session.ExpiresAt, 0)),
	}}).SignedString(s.secret)
	return session, err
}

// Check returns whose token it is, or why it is refused.
func (s *Signer) Check(token string) (core.Profile, *proto.Error) {
	var c claims
	_, err := s.parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return s.accepted, nil })
	var cause string
	switch {
	case token == "":
		cause = "is missing: get one from POST /v1/sessions"
	case errors.Is(err, jwt.ErrTokenMalformed):
		cause = "is malformed"
	case errors.Is(err, jwt.ErrTokenSignatureInvalid), errors.Is(err, jwt.ErrTokenUnverifiable):
		cause = "has no valid signature"
	case errors.Is(err, jwt.ErrTokenExpired):
		cause = "has expired"
	case err != nil || !ident.Valid(c.Subject):
		cause = "is not a session token"
	default:
		return core.Profile{Session: c.Subject, Name: c.Name}, nil
	}
	return core.Profile{}, proto.Errorf(proto.CodeUnauthorized, "the token %s", cause)
}
