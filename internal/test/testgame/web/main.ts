import { play } from "roomtide/shell";

play({ name: "hall" });
