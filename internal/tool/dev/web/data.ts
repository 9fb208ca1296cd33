// What /inspect/data answers. Go sends an empty list as null.

export interface Overview {
  games: string[];
  rooms: { id: string; game: string; key?: string; players: number; sleep?: { since: string; alarm_at?: string } }[];
  bots: number;
  room?: Insides;
  code?: string;
  ended?: string;
}

export interface Insides {
  id: string;
  game: string;
  tick: number;
  age: number;
  alarm: number;
  listing: string;
  messages: string[] | null;
  players: { id: number; name: string; connected: boolean; followed: boolean }[] | null;
  audience: { commands: number; refused: number; turnedAway: number };
  warnings: string[] | null;
  state: TextTable[] | null;
  view: TextTable[] | null;
  tables: Share[] | null;
  fields: Share[] | null;
}

export interface TextTable {
  name: string;
  columns: string[];
  rows: string[][];
  total: number;
  cap: number;
}

export interface Share {
  name: string;
  bytes: number;
}
