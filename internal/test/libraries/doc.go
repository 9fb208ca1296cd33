// Package libraries holds the two games of docs/libraries.md, whose rules use a pathfinding
// library and a physics library.
package libraries
