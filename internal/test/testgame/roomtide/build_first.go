//go:build !nextbuild && !brokenbuild && !faultybuild

package main

import "github.com/roomtide/roomtide/internal/test/testgame"

var recorder, vault = testgame.Recorder, testgame.Vault
