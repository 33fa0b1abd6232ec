const FINDS_IDS = true;
