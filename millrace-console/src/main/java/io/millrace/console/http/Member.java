package io.millrace.console.http;

import java.net.URI;

/**
 * One console of the group.
 *
 * @param id is new with every start. An address does not tell who is there: ports are reused, and every machine has the
 *     same loopback address.
 */
public record Member(URI address, String id) {
    /** Names the member that a request is meant for. */
    static final String HEADER = "Millrace-Member";

    /** Reads what {@link #announcement} wrote. */
    public static Member of(String announcement) {
        int space = announcement.indexOf(' ');
        return new Member(URI.create(announcement.substring(0, space)), announcement.substring(space + 1));
    }

    /** How it appears in the group's messages. */
    public String announcement() {
        return address + " " + id;
    }
}
