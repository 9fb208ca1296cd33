import { play } from "roomtide/shell";

play({ name: "teams" });
