//go:build nextbuild

package main

import "github.com/roomtide/roomtide/internal/test/testgame"

var recorder, vault = testgame.NextRecorder, testgame.NextVault
