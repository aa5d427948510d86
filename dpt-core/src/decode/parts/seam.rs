//! Repairs what a cut between two parts went through.
//!
//! Parts do not overlap, since a count would then take the overlap twice. Instead the text around a
//! cut, its seam, is asked about once more. If that finds anything new, each half of the seam is asked
//! about too, and the difference is what the cut did:
//!
//! | Text | Answer |
//! |---|---|
//! | the seam, `a pen, a red pencil, ink` | `["pen", "red pencil", "ink"]` |
//! | its left half, `a pen, a red` | `["pen", "red"]` |
//! | its right half, `pencil, ink` | `["pencil", "ink"]` |
//!
//! So `"red pencil"` replaces the last item of one part and the first of the next. Items are compared
//! by position, so equal items in different places all stay.

use std::ops::Range;

use super::answer::{Leaf, Node, PartAnswer};

impl PartAnswer {
    /// Whether a value outside any list is in neither this part nor the next.
    pub fn lacks_with(&self, next: &Self) -> bool {
        is_lacking(&self.0, &next.0)
    }

    /// Whether this answer about the seam at `bytes` has anything that the `parts` may have missed.
    pub fn adds_to(&self, parts: [&Self; 2], bytes: &Range<usize>) -> bool {
        adds(&self.0, parts.map(|part| &part.0), bytes)
    }

    /// Repairs the `parts` by this answer about their seam. Gives `false` if some item stays in doubt.
    pub fn repair_cut(&self, parts: [&mut Self; 2], halves: [&Self; 2]) -> bool {
        repair_cut(&self.0, parts.map(|part| &mut part.0), halves.map(|half| &half.0))
    }
}

fn is_lacking(first: &Node, second: &Node) -> bool {
    match (first, second) {
        (Node::Absent, Node::Absent) => true,
        (Node::Fields(fields), other) | (other, Node::Fields(fields)) => {
            fields.iter().enumerate().any(|(index, field)| is_lacking(field, other.field(index)))
        }
        _ => false,
    }
}

fn payloads(nodes: [&Node; 2], variant: usize) -> [&Node; 2] {
    nodes.map(|node| node.payload(variant).unwrap_or(&Node::Absent))
}

fn are_absent(nodes: [&Node; 2]) -> bool {
    matches!(nodes, [Node::Absent, Node::Absent])
}

fn adds(seam: &Node, parts: [&Node; 2], bytes: &Range<usize>) -> bool {
    match seam {
        Node::Absent => false,
        Node::Whole(_) => are_absent(parts),
        // Only quotes tell which of the parts' items are in the seam.
        Node::List { items, .. } => {
            let is_in_seam = |item: &&Leaf| start_of(item).is_some_and(|at| bytes.contains(&at));
            let known = parts.into_iter().flat_map(Node::items).filter(is_in_seam);
            !items.is_empty() && !known.eq(items)
        }
        Node::Map(entries) => {
            entries.iter().any(|(key, node)| adds(node, parts.map(|it| it.entry(key)), bytes))
        }
        Node::Fields(fields) => (fields.iter().enumerate())
            .any(|(index, node)| adds(node, parts.map(|it| it.field(index)), bytes)),
        Node::Variant(index, payload) => {
            are_absent(parts) || adds(payload, payloads(parts, *index), bytes)
        }
    }
}

/// Where the first quote of an item starts.
fn start_of(item: &Leaf) -> Option<usize> {
    item.quotes.iter().find_map(|(_, quote)| Some(quote.place.as_ref()?.span.start))
}

/// Whatever is new goes to the first of the `parts`.
fn repair_cut(seam: &Node, [first, second]: [&mut Node; 2], halves: [&Node; 2]) -> bool {
    let mut is_sure = true;
    match seam {
        Node::Whole(_) | Node::Variant(..) if are_absent([first, second]) && are_absent(halves) => {
            *first = seam.clone();
        }
        Node::Absent | Node::Whole(_) => {}
        Node::List { items, is_set } => {
            let mut lists = [first.items().to_vec(), second.items().to_vec()];
            let halves = halves.map(Node::items);
            if *is_set {
                let is_new = |item: &&Leaf| !halves.iter().any(|half| half.contains(item));
                lists[0].extend(items.iter().filter(is_new).cloned());
            } else {
                is_sure = repair_cut_list(items, &mut lists, halves);
            }
            for (part, items) in [first, second].into_iter().zip(lists) {
                if !(items.is_empty() && part.is_blank()) {
                    *part = Node::List { items, is_set: *is_set };
                }
            }
        }
        Node::Map(entries) => {
            for (key, node) in entries {
                let mut values = [first.entry(key).clone(), second.entry(key).clone()];
                is_sure &= repair_cut(node, values.each_mut(), halves.map(|it| it.entry(key)));
                let [in_first, in_second] = values;
                set_entry(first, key, in_first);
                set_entry(second, key, in_second);
            }
        }
        Node::Fields(fields) => {
            for (index, node) in fields.iter().enumerate() {
                let parts =
                    [&mut *first, &mut *second].map(|it| field_mut(it, index, fields.len()));
                is_sure &= repair_cut(node, parts, halves.map(|it| it.field(index)));
            }
        }
        Node::Variant(index, payload) => {
            match (payload_mut(first, *index), payload_mut(second, *index)) {
                (Some(first), second) => {
                    let mut none = Node::Absent;
                    let parts = [first, second.unwrap_or(&mut none)];
                    is_sure = repair_cut(payload, parts, payloads(halves, *index));
                }
                // A seam is too short to overrule its part on the variant.
                (None, _) => is_sure = payload.is_blank(),
            }
        }
    }
    is_sure
}

fn repair_cut_list(
    seam: &[Leaf],
    [first, second]: &mut [Vec<Leaf>; 2],
    [left, right]: [&[Leaf]; 2],
) -> bool {
    let before = seam.iter().zip(left).take_while(|(a, b)| a == b).count();
    let rest = &seam[before..];
    let after = rest.iter().rev().zip(right.iter().rev()).take_while(|(a, b)| a == b).count();
    let on_cut = &rest[..rest.len() - after];
    let (left_piece, right_piece) = (&left[before..], &right[..right.len() - after]);

    if on_cut.is_empty() {
        // Both halves gave the one item that was cut.
        if let ([], [piece]) = (left_piece, right_piece)
            && !left.is_empty()
            && second.first() == Some(piece)
        {
            second.remove(0);
        }
        return true;
    }
    // A cut leaves at most one piece of an item on each side. Other differences are the model's own.
    let are_pieces = left_piece.len().max(right_piece.len()) <= 1
        && first.ends_with(left_piece)
        && second.starts_with(right_piece);
    let is_known = |item: &Leaf| first.contains(item) || second.contains(item);
    // A known item is a repeat on the cut, or one that the model overlooked in a half.
    let may_repeat = matches!(on_cut, [item] if start_of(item).is_none());
    if !are_pieces || (!may_repeat && on_cut.iter().any(is_known)) {
        return on_cut.iter().all(is_known);
    }
    let is_sure = first.last() != on_cut.first() && second.first() != on_cut.last();
    first.truncate(first.len() - left_piece.len());
    first.extend_from_slice(on_cut);
    second.drain(..right_piece.len());
    is_sure
}

fn set_entry(map: &mut Node, key: &str, value: Node) {
    match map {
        _ if matches!(value, Node::Absent) => {}
        Node::Map(entries) => match entries.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value,
            None if value.is_blank() => {}
            None => entries.push((key.to_owned(), value)),
        },
        _ if value.is_blank() => {}
        _ => *map = Node::Map(vec![(key.to_owned(), value)]),
    }
}

fn field_mut(node: &mut Node, index: usize, count: usize) -> &mut Node {
    if matches!(node, Node::Absent) {
        *node = Node::Fields(vec![Node::Absent; count]);
    }
    match node {
        Node::Fields(fields) => &mut fields[index],
        other => other,
    }
}

fn payload_mut(node: &mut Node, variant: usize) -> Option<&mut Node> {
    let Node::Variant(index, payload) = node else { return None };
    (*index == variant).then_some(payload)
}
