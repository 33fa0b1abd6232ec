const FINDS_IDS = false;
