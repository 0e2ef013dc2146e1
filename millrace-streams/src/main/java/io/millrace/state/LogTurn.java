package io.millrace.state;

/**
 * When a commit sends a store's puts, among those of its task's other stores. Without a transaction it may break off
 * between any two turns, and the input is then replayed on stores of which some are ahead.
 */
public enum LogTurn {
    /** A replay needs these rows to take back what waits further down: sessions, and the partners in a join. */
    FIRST,
    USUAL,
    /** A replay that finds these rows may pass nothing on, so what they have caused further down must be there already. Such stores go node by node, from the last opened to the first. */
    LAST
}
