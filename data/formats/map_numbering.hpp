#pragma once

#include <contactnet/data/contact_map.hpp>
#include <contactnet/data/formats/contact_list.hpp>

namespace contactnet {

/// Takes the wanted chain or two from a list, and numbers their pairs with number_list.
ContactMap number_chains(ContactList list, const MapOptions& options, const FileObserver& observer);

/// Numbers a list of one chain along the query, by its letters where it has them, and merges
/// repeated pairs. Throws InputError if it is of another sequence or its numbering cannot be told.
ContactMap number_list(ContactList list, const MapOptions& options, const FileObserver& observer);

/// Moves a map whose own length is certain onto the query. Throws InputError if it does not fit.
ContactMap fit_to_query(ContactMap map, const Query& query, const FileObserver& observer);

}  // namespace contactnet
