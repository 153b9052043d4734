#include "core/mesh/nesting.h"

#include <set>

namespace tessera::mesh {
namespace {

// A shell that sticks out of another by no more than this part of that one's size only touches it, as a
// file of six digits has it.
constexpr double contactDepth = 1e-5;

// Areas are doubled, and contents are six times the volumes.
struct Amount {
    double content = 0;
    double area = 0;
};

class Nester {
public:
    Nester(const Arrangement& arrangement, std::span<const ShellListing> listings)
        : arrangement_(arrangement), listings_(listings), sizes_(listings.size()),
          largestFaces_(listings.size(), none), byRank_(numbersBelow(listings.size())),
          ranks_(listings.size()), parents_(listings.size(), none), within_(listings.size())
    {
    }

    std::vector<ShellRole> run()
    {
        measureShells();
        std::ranges::stable_sort(byRank_, {}, [&](std::uint32_t shell) { return sizes_[shell].content; });
        for (std::uint32_t rank = 0; rank < byRank_.size(); ++rank)
            ranks_[byRank_[rank]] = rank;
        findSurroundings();
        for (std::uint32_t shell = 0; shell < parents_.size(); ++shell)
            for (const std::uint32_t other : arrangement_.contactsOf(shell))
                if (ranks_[other] > ranks_[shell] && fitsIn(shell, other) && !fitsIn(other, shell) &&
                    (parents_[shell] == none || ranks_[other] < ranks_[parents_[shell]]))
                    parents_[shell] = other;
        return assignRoles();
    }

private:
    std::uint32_t shellOfFace(std::uint32_t face) const
    {
        return arrangement_.boundary().shellOf[arrangement_.faces()[face].triangle];
    }

    // Walks past each face, and gives 1 if its own shell's inside is behind it alone, and -1 if in front.
    void walkShells(const std::function<void(std::uint32_t shell, bool inside)>& pass,
                    const std::function<void(std::uint32_t face, int jump)>& visit) const
    {
        std::vector<bool> inside(listings_.size());
        bool inFront = false;
        const auto change = [&](std::uint32_t shell, int, int after) {
            if (inside[shell] != (after != 0))
                pass(shell, after != 0);
            inside[shell] = after != 0;
        };
        const auto arrive = [&](std::uint32_t face, bool behind) {
            const bool here = inside[shellOfFace(face)];
            if (behind && here != inFront)
                visit(face, here ? 1 : -1);
            inFront = here;
        };
        arrangement_.walk(change, arrive);
    }

    void measureShells()
    {
        const std::vector<Arrangement::Face>& faces = arrangement_.faces();
        const auto measure = [&](std::uint32_t face, int jump) {
            const std::uint32_t shell = shellOfFace(face);
            sizes_[shell].content += jump * faces[face].content;
            sizes_[shell].area += faces[face].area;
            if (largestFaces_[shell] == none || faces[face].area > faces[largestFaces_[shell]].area)
                largestFaces_[shell] = face;
        };
        walkShells([](std::uint32_t, bool) {}, measure);
    }

    // Where `other` is among the contacts of a shell, or `none`.
    std::uint32_t contactNumber(std::uint32_t shell, std::uint32_t other) const
    {
        const Indices contacts = arrangement_.contactsOf(shell);
        const auto found = std::ranges::lower_bound(contacts, other);
        return found != contacts.end() && *found == other ? found - contacts.begin() : none;
    }

    // For each shell: the least one round it that it does not meet, and how much of it is in those it meets.
    void findSurroundings()
    {
        for (std::uint32_t shell = 0; shell < within_.size(); ++shell)
            within_[shell].resize(arrangement_.contactsOf(shell).size());
        std::set<std::uint32_t> around; // by rank
        const auto pass = [&](std::uint32_t shell, bool inside) {
            if (inside)
                around.insert(ranks_[shell]);
            else
                around.erase(ranks_[shell]);
        };
        const auto visit = [&](std::uint32_t index, int jump) {
            const std::uint32_t shell = shellOfFace(index);
            if (index == largestFaces_[shell])
                for (auto next = around.upper_bound(ranks_[shell]);
                     next != around.end() && parents_[shell] == none; ++next)
                    if (contactNumber(shell, byRank_[*next]) == none)
                        parents_[shell] = byRank_[*next];

            const Arrangement::Face& face = arrangement_.faces()[index];
            const auto addTo = [&](std::uint32_t contact) {
                within_[shell][contact].content += jump * face.content;
                within_[shell][contact].area += face.area;
            };
            // Either list may be long, so go through the shorter.
            const Indices contacts = arrangement_.contactsOf(shell);
            if (contacts.size() < around.size()) {
                for (std::uint32_t contact = 0; contact < contacts.size(); ++contact)
                    if (around.contains(ranks_[contacts[contact]]))
                        addTo(contact);
            } else {
                for (const std::uint32_t rank : around)
                    if (const std::uint32_t contact = contactNumber(shell, byRank_[rank]); contact != none)
                        addTo(contact);
            }
        };
        walkShells(pass, visit);
    }

    // Of two shells in contact.
    double sharedContent(std::uint32_t a, std::uint32_t b) const
    {
        if (!arrangement_.isCut())
            return 0;
        return within_[a][contactNumber(a, b)].content + within_[b][contactNumber(b, a)].content;
    }

    // Whether a content is no more than a film of contact over some of a shell's area.
    bool onlyAFilm(double content, double area, std::uint32_t shell) const
    {
        const Box& box = arrangement_.boxOf(shell);
        const double size = length((box.high - box.low) * arrangement_.extent().scale);
        return content <= 3 * area * contactDepth * size;
    }

    bool fitsIn(std::uint32_t inner, std::uint32_t outer) const
    {
        const Amount& whole = sizes_[inner];
        const double content = whole.content - sharedContent(inner, outer);
        const double area = whole.area - within_[inner][contactNumber(inner, outer)].area;
        const double noise = arrangement_.extent().rounding * whole.area;
        return content <= whole.content / 16 && onlyAFilm(content - noise, std::max(area, 0.0), outer);
    }

    // Only the file can say whether a shell in a solid is a part of its own, in two cases. One that runs into
    // a cavity may be a strut across it. One in several merged parts may cross the walls between them.
    bool isInnerPart(std::uint32_t shell) const
    {
        const std::uint32_t parent = parents_[shell];
        const int winding = listings_[shell].winding;
        const auto bridged = [&](std::uint32_t other) {
            return parents_[other] == parent && listings_[other].winding == -winding &&
                   !onlyAFilm(sharedContent(shell, other), within_[shell][contactNumber(shell, other)].area,
                              shell);
        };
        return winding != 0 && winding == listings_[parent].winding &&
               (listings_[parent].merged || std::ranges::any_of(arrangement_.contactsOf(shell), bridged));
    }

    std::vector<ShellRole> assignRoles() const
    {
        // What holds just inside each shell.
        struct Interior {
            std::uint32_t solid = none; // the part that is there, if any
            bool oddlyDeep = false;     // in shells that are not two-sided
        };
        std::vector<Interior> interiors(parents_.size());
        std::vector<ShellRole> roles(parents_.size());
        for (std::size_t rank = byRank_.size(); rank-- > 0;) {
            const std::uint32_t shell = byRank_[rank];
            const Interior around = parents_[shell] == none ? Interior{} : interiors[parents_[shell]];
            const bool twoSided = listings_[shell].twoSided;
            interiors[shell] = around;
            if (sizes_[shell].content <= arrangement_.extent().rounding * sizes_[shell].area) {
                roles[shell] = {ShellRole::Empty};
            } else if (twoSided && around.oddlyDeep) {
                roles[shell] = {ShellRole::Filled};
            } else if (around.solid == none) {
                roles[shell] = {ShellRole::Solid};
                interiors[shell] = {shell, around.oddlyDeep == twoSided};
            } else if (isInnerPart(shell)) {
                roles[shell] = {ShellRole::Solid};
                interiors[shell].solid = shell;
            } else {
                roles[shell] = {ShellRole::Cavity, around.solid};
                interiors[shell] = {none, around.oddlyDeep == twoSided};
            }
        }
        return roles;
    }

    const Arrangement& arrangement_;
    std::span<const ShellListing> listings_;
    std::vector<Amount> sizes_;
    std::vector<std::uint32_t> largestFaces_;
    std::vector<std::uint32_t> byRank_; // the shells from the least volume up
    std::vector<std::uint32_t> ranks_;
    std::vector<std::uint32_t> parents_; // the least shell that each lies in
    std::vector<std::vector<Amount>>
        within_; // for each contact of a shell: the shell's faces inside that one
};

} // namespace

std::vector<ShellRole> rolesOf(const Arrangement& arrangement, std::span<const ShellListing> listings)
{
    return Nester(arrangement, listings).run();
}

} // namespace tessera::mesh
