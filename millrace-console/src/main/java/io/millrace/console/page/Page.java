package io.millrace.console.page;

import io.millrace.console.http.Peers;
import io.millrace.console.http.Route;
import io.millrace.runtime.Instance;
import java.util.List;

/** The web page and its status feed. */
public final class Page {
    private Page() {}

    public static List<Route> routes(Instance instance, Peers peers) {
        return List.of();
    }
}
