package io.millrace.console.query;

import io.millrace.console.http.Peers;
import io.millrace.console.http.Route;
import io.millrace.console.query.QueryException.Reason;
import io.millrace.spi.InstanceView;
import io.millrace.spi.Replicas;
import io.millrace.state.typed.StoreFace;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The routed queries of one instance. Applications reach it through {@code Console.store}. */
public final class Router {
    final Replicas replicas;
    final Peers peers;

    private final InstanceView instance;
    private final Map<String, Optional<Texts<?, ?>>> stores = new ConcurrentHashMap<>();

    public Router(InstanceView instance, Peers peers) {
        this.instance = instance;
        this.replicas = instance.replicas();
        this.peers = peers;
    }

    public List<Route> routes() {
        return new QueryRoutes(this).all();
    }

    @SuppressWarnings("unchecked") // The types are the caller's claim; a wrong key fails in the serializer.
    public <K, V> RoutedStore<K, V> store(String name) {
        return new RoutedStore<>(this, name, (StoreFace<K, V>) readable(name).face, Options.DEFAULT, false);
    }

    /** Empty for a store of the application's own type. */
    Optional<Texts<?, ?>> find(String store) {
        if (!replicas.stores().contains(store)) {
            throw new QueryException(
                    Reason.UNKNOWN_STORE,
                    "The topology has no such store. Its stores are %s.".formatted(replicas.stores()));
        }
        return stores.computeIfAbsent(store, name -> replicas.face(name).map(face -> new Texts<>(name, face)));
    }

    Texts<?, ?> readable(String store) {
        return find(store)
                .orElseThrow(() -> new QueryException(
                        Reason.UNSUPPORTED,
                        "Store %s is of the application's own type, whose rows only the application can read."
                                .formatted(store),
                        "Use KafkaStreams.store()."));
    }

    /** Throws unless the store takes this form of question. */
    Texts<?, ?> readable(String store, Question.Form form) {
        Texts<?, ?> texts = readable(store);
        List<Question.Form> forms = Question.Form.of(texts.face.kind());
        if (!forms.contains(form)) {
            throw new QueryException(
                    Reason.UNSUPPORTED,
                    "Store %s cannot be asked for %s.".formatted(store, form.label),
                    "Ask it for %s."
                            .formatted(forms.stream().map(other -> other.label).collect(Collectors.joining(" or "))));
        }
        return texts;
    }

    Search.Result ask(Question question, Options options) {
        readable(question.store(), question.form());
        return new Search(instance, replicas, peers, question, options).run();
    }
}
