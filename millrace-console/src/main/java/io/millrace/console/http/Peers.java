package io.millrace.console.http;

import io.millrace.config.ConsoleSettings;
import io.millrace.support.Causes;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Asks the other consoles of the group. It calls no other address: it uses no proxy and follows no redirect. */
public final class Peers implements AutoCloseable {
    /** Further calls fail at once. */
    private static final int MAX_CALLS = 256;

    private static final long MAX_REPLY_BYTES = 128L << 20;

    /** The other instance is there, but its settings do not fit those of this one. The message says what to change. */
    public static final class Mismatch extends IOException {
        private static final long serialVersionUID = 1;

        Mismatch(String message) {
            super(message);
        }
    }

    private final Member self;
    private final Security security;
    private final Supplier<Set<String>> group;
    /** The client's own asynchronous calls end on the JVM's common pool, and its time-out does not cover a body. */
    private final ExecutorService callers;

    private @Nullable HttpClient client;

    /** The group supplies the {@linkplain Member#announcement announcements} of the latest assignment. */
    public Peers(String name, Member self, Security security, Supplier<Set<String>> group) {
        this.self = self;
        this.security = security;
        this.group = group;
        this.callers = new ThreadPoolExecutor(
                0, MAX_CALLS, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), Daemons.named(name + "-Forwarder"));
    }

    public Member self() {
        return self;
    }

    public List<Member> others() {
        return group.get().stream()
                .map(Member::of)
                .filter(member -> !member.equals(self))
                .toList();
    }

    /** The body of a member's answer. It fails unless that is a 200, and arrives in time. */
    public CompletableFuture<byte[]> get(Member member, String pathAndQuery, Duration timeout) {
        CompletableFuture<byte[]> body = new CompletableFuture<>();
        try {
            Future<?> call = callers.submit(() -> {
                try {
                    body.complete(call(member, pathAndQuery));
                } catch (SSLHandshakeException e) {
                    body.completeExceptionally(
                            Causes.of(e).stream().anyMatch(CertificateException.class::isInstance)
                                    ? new Mismatch(
                                            "Its certificate is not trusted here, or does not name its advertised host. Check %s."
                                                    .formatted(ConsoleSettings.TRUSTSTORE))
                                    : e);
                } catch (IOException | InterruptedException | RuntimeException e) {
                    body.completeExceptionally(e);
                }
            });
            var unused = body.orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS).exceptionally(failure -> {
                call.cancel(true);
                return new byte[0];
            });
        } catch (RejectedExecutionException e) {
            body.completeExceptionally(new IOException("This instance is closing, or has too many calls under way."));
        }
        return body;
    }

    private byte[] call(Member member, String pathAndQuery) throws IOException, InterruptedException {
        if (!group.get().contains(member.announcement())) {
            throw new IOException("It is not a member of the group.");
        }
        if (!member.address().getScheme().equals(self.address().getScheme())) {
            throw new Mismatch("Only one of the two instances uses TLS. Turn it on for all.");
        }
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(member.address() + pathAndQuery))
                .header(Member.HEADER, member.id());
        security.authorization().ifPresent(value -> request.header("Authorization", value));
        HttpResponse<byte[]> response = client().send(request.build(), head -> {
            if (head.headers().firstValueAsLong("Content-Length").orElse(Long.MAX_VALUE) > MAX_REPLY_BYTES) {
                throw new IllegalStateException("Its answer is too large, or not a console's.");
            }
            return HttpResponse.BodySubscribers.ofByteArray();
        });
        if (response.statusCode() == 401) {
            throw new Mismatch("It refused the token of this instance. Give all instances the same %s."
                    .formatted(ConsoleSettings.TOKEN));
        }
        if (response.statusCode() != 200) {
            throw new IOException("It answered %d%s"
                    .formatted(
                            response.statusCode(),
                            response.headers().allValues("Content-Type").contains("application/json")
                                    ? ": "
                                            + Json.read(response.body(), Refusal.Body.class)
                                                    .message()
                                    : "."));
        }
        return response.body();
    }

    private synchronized HttpClient client() {
        if (client == null) {
            HttpClient.Builder builder = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .proxy(HttpClient.Builder.NO_PROXY)
                    .followRedirects(HttpClient.Redirect.NEVER);
            client = (security.tls == null ? builder : builder.sslContext(security.tls)).build();
        }
        return client;
    }

    /** Java 17 cannot close a client. Its threads end once it has been collected. */
    @Override
    public synchronized void close() {
        callers.shutdownNow();
        client = null;
    }
}
