//go:build faultybuild

package main

import "github.com/roomtide/roomtide/internal/test/testgame"

var recorder, vault = testgame.FaultyRecorder, testgame.Vault
