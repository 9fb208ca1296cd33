//go:build brokenbuild

package main

import "github.com/roomtide/roomtide/internal/test/testgame"

var recorder, vault = testgame.BrokenRecorder, testgame.Vault
