package io.millrace.console.page;

import io.millrace.console.http.Daemons;
import io.millrace.console.http.Peers;
import io.millrace.console.http.Response;
import io.millrace.console.http.Route;
import io.millrace.console.http.Route.Audience;
import io.millrace.spi.InstanceView;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** The web page and its status feed. */
public final class Page implements AutoCloseable {
    private final ScheduledExecutorService executor;
    private final StatusFeed feed;

    /** Begins to keep the history of an instance that is whole. */
    public Page(String name, InstanceView instance, Peers peers) {
        // One for the history, which waits for the brokers, and one for the profile.
        this.executor = Executors.newScheduledThreadPool(2, Daemons.named(name + "-Sampler"));
        this.feed = new StatusFeed(instance, peers, executor);
    }

    public List<Route> routes() {
        // A browser sends no token when it navigates. The files are the same for every application.
        return List.of(
                new Route("/", Audience.ANYONE, request -> Assets.page()),
                new Route("/assets/{name}", Audience.ANYONE, request -> Assets.named(request.required("name"))),
                new Route("/api/status", Audience.CLIENTS, request -> Response.json(feed.overview())),
                new Route("/api/history", Audience.CLIENTS, request -> Response.json(feed.history())),
                new Route(StatusFeed.HISTORY_PATH, Audience.MEMBERS, request -> Response.json(feed.ownHistory())),
                new Route(StatusFeed.REPORT_PATH, Audience.MEMBERS, request -> Response.json(feed.report())));
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
