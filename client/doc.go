// Package client joins a Roomtide room from Go, as a player or a spectator.
//
// [Join] returns a [Room], which decodes snapshots, delivers events once and in
// order, and keeps its seat across lost links and gateways by itself. It needs
// no code for a particular game: fields are read and written by the names in the
// schema that the room sends. It neither interpolates nor predicts.
package client
