package io.millrace.console.page;

import io.millrace.console.http.Peers;
import io.millrace.console.http.Response;
import io.millrace.console.http.Route;
import io.millrace.console.http.Route.Audience;
import io.millrace.spi.InstanceView;
import java.util.List;

/** The web page and its status feed. */
public final class Page {
    private Page() {}

    public static List<Route> routes(InstanceView instance, Peers peers) {
        StatusFeed feed = new StatusFeed(instance, peers);
        // A browser sends no token when it navigates. The files are the same for every application.
        return List.of(
                new Route("/", Audience.ANYONE, request -> Assets.page()),
                new Route("/assets/{name}", Audience.ANYONE, request -> Assets.named(request.required("name"))),
                new Route("/api/status", Audience.CLIENTS, request -> Response.json(feed.overview())),
                new Route(StatusFeed.REPORT_PATH, Audience.MEMBERS, request -> Response.json(feed.report())));
    }
}
